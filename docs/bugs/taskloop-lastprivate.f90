! expect:
subroutine test
  integer :: i
  integer :: a
  a = 1
  !$omp parallel sections
  !$omp section
  !$omp taskloop firstprivate(a) lastprivate(a)
  do i = 1, 2
  end do
  !$omp end parallel sections
end subroutine
call test
end
