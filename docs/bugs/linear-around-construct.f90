! expect: 3
subroutine test
  integer :: i
  integer :: b
  b = 1
  !$omp parallel do linear(b)
  do i = 1, 2
    !$omp parallel num_threads(1)
    b = b + 1
    !$omp end parallel
  end do
  print *, b
end subroutine
call test
end
