! expect:
subroutine test
  integer :: i
  integer :: b
  b = 1
  !$omp simd linear(b: 2_16)
  do i = 1, 2
    b = b + 2
  end do
end subroutine
call test
end
