! expect:
subroutine test
  integer, volatile, allocatable :: c
  allocate(c)
  c = 1
  !$omp taskgroup task_reduction(+: c)
  !$omp end taskgroup
end subroutine
call test
end
