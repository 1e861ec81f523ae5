! expect: 1
subroutine test
  integer :: i
  integer :: b
  b = 1
  !$omp teams distribute parallel do simd firstprivate(b)
  do i = 1, 1
    b = b + 1
  end do
  print *, b
end subroutine
call test
end
