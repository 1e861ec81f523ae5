! expect:
subroutine test
  integer(8) :: i
  !$omp tile sizes(2)
  do i = 1, 2
  end do
end subroutine
call test
end
