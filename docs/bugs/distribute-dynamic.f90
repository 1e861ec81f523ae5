! expect: 7
subroutine test
  integer :: j
  integer :: b
  b = 1
  !$omp teams distribute parallel do num_teams(2) schedule(dynamic)
  do j = 1, 2
    !$omp atomic update
    b = b + 3
  end do
  print *, b
end subroutine
call test
end
