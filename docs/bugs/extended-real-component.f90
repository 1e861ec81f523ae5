! expect: 2 2
subroutine test
  type a_type
    real(10) :: p
    integer :: q
  end type
  type(a_type), allocatable :: a
  allocate(a)
  a%p = 1.0_10
  a%q = 2
  !$omp parallel firstprivate(a) num_threads(2)
  print *, a%q
  !$omp end parallel
end subroutine
call test
end
