! expect: 1
subroutine test
  integer, volatile, save :: b
  !$omp threadprivate(b)
  b = 1
  !$omp parallel num_threads(1)
  print *, b
  !$omp end parallel
end subroutine
call test
end
