! expect:
subroutine test
  integer :: j
  !$omp teams distribute parallel do if(.false.)
  do j = 1, 2
  end do
end subroutine
call test
end
