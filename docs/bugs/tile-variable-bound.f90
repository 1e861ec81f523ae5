! expect:
subroutine test
  integer :: j
  integer :: m
  integer :: a
  m = 5
  a = 1
  !$omp parallel num_threads(2)
  !$omp tile sizes(2)
  do j = 2, m
    !$omp atomic update
    a = a + 7
  end do
  !$omp end parallel
end subroutine
call test
end
