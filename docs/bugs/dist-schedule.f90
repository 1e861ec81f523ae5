! expect: 2 2
subroutine test
  integer :: i
  integer :: r(2)
  !$omp teams distribute parallel do dist_schedule(static)
  do i = 1, 2
    r(i) = 2
  end do
  print *, r
end subroutine
call test
end
