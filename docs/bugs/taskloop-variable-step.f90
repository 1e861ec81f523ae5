! expect:
subroutine test
  integer :: j
  integer :: m
  m = 1
  !$omp taskloop
  do j = 1, 4, m
  end do
end subroutine
call test
end
