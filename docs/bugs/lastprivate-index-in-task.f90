! expect: 3
subroutine test
  integer :: i
  integer :: r(2)
  !$omp parallel do lastprivate(i)
  do i = 1, 2
    !$omp task
    !$omp parallel num_threads(1)
    r(i) = 2
    !$omp end parallel
    !$omp end task
  end do
  print *, i
end subroutine
call test
end
