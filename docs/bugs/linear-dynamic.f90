! expect: -3
subroutine test
  integer :: i
  integer :: a
  a = 1
  !$omp parallel do schedule(dynamic) linear(a: -2)
  do i = 1, 2
    a = a + (-2)
  end do
  print *, a
end subroutine
call test
end
