! expect: 1 2
subroutine test
  integer :: i
  integer :: a(-2:-1)
  integer(8) :: r(2)
  !$omp teams distribute simd private(a)
  do i = 1, 2
    a = i
    r(i) = a(-2)
  end do
  print *, r
end subroutine
call test
end
