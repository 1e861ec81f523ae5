! expect:
subroutine test
  integer :: i
  integer :: a
  a = 1
  !$omp teams distribute reduction(+: a)
  do i = 1, 2
  end do
end subroutine
call test
end
