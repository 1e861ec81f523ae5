! expect:
subroutine test
  integer :: x
  x = 1
  !$omp task priority(2_16)
  x = x + 2
  !$omp end task
  !$omp taskwait
end subroutine
call test
end
