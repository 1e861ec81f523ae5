! expect:
subroutine test
  type b_type
    integer, allocatable :: p
  end type
  integer :: i
  real(10) :: a
  type(b_type) :: b
  a = 1.0_10
  allocate(b%p)
  b%p = 1
  !$omp parallel do simd nontemporal(a)
  do i = 1, 1
    a = a + (-1.0_10)
    b%p = b%p + 2
  end do
end subroutine
call test
end
