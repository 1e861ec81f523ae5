! expect:
subroutine test
  integer, allocatable :: c
  !$omp declare reduction(sum_c: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  allocate(c)
  c = 1
  !$omp parallel reduction(sum_c: c) num_threads(2)
  c = c + 9
  !$omp end parallel
end subroutine
call test
end
