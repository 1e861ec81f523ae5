! expect:
subroutine test
  integer :: j
  integer, allocatable :: c
  integer :: r(2)
  allocate(c)
  c = 1
  r = [1, 2]
  !$omp taskloop
  do j = 1, 2
    r(1) = c
  end do
end subroutine
call test
end
