! expect:
subroutine test
  integer :: i
  integer, allocatable :: a
  allocate(a)
  a = 1
  !$omp parallel do linear(a)
  do i = 1, 2
    a = a + 1
  end do
end subroutine
call test
end
