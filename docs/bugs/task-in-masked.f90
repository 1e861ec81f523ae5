! expect: 5
subroutine test
  integer :: b
  b = 1
  !$omp parallel masked
  !$omp task
  b = b + 4
  !$omp end task
  !$omp end parallel masked
  print *, b
end subroutine
call test
end
