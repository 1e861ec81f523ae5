! expect:
subroutine test
  integer :: i
  !$omp taskloop
  do i = 3, 1, -1
  end do
end subroutine
call test
end
