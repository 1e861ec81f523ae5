! expect:
subroutine test
  integer :: i
  !$omp taskloop
  do i = 0, -1, 3
  end do
end subroutine
call test
end
