! expect:
subroutine test
  type a_type
    integer :: p
  end type
  type(a_type) :: a
  !$omp declare reduction(sum_a: a_type: omp_out%p = omp_out%p + omp_in%p) initializer(omp_priv = a_type(0))
  a%p = 1
  !$omp parallel reduction(sum_a: a) num_threads(2)
  !$omp end parallel
end subroutine
call test
end
