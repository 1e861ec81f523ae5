! expect: 3
subroutine test
  integer :: b(-2:0)
  integer :: r
  !$omp parallel num_threads(2) private(b)
  !$omp single private(b)
  b = 3
  r = b(0)
  !$omp end single
  !$omp end parallel
  print *, r
end subroutine
call test
end
