! expect: 9 10 11 12
subroutine test
  integer :: i
  integer :: n
  integer :: b(0:1, 2)
  n = 1
  b = reshape([1, 2, 3, 4], shape(b))
  !$omp parallel num_threads(1)
  !$omp simd reduction(+: b)
  do i = -2, n
    b = b + 2
  end do
  !$omp end parallel
  print *, b
end subroutine
call test
end
