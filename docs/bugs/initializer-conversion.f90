! expect:
subroutine test
  real :: a
  !$omp declare reduction(sum_a: real: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  a = 1.0
  !$omp parallel reduction(sum_a: a) num_threads(2)
  !$omp end parallel
end subroutine
call test
end
