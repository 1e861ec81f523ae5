! expect: 1
subroutine test
  integer :: b
  b = 1
  !$omp task shared(b)
  !$omp task
  b = b * 0
  !$omp end task
  !$omp taskwait
  !$omp end task
  !$omp taskwait
  print *, b
end subroutine
call test
end
