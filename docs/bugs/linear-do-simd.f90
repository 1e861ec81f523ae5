! expect: 2
subroutine test
  integer :: i
  integer :: a
  a = 1
  !$omp parallel do simd linear(a)
  do i = 1, 1
    a = a + 1
  end do
  print *, a
end subroutine
call test
end
