! expect: -1
subroutine test
  integer(16) :: c
  c = -6_16
  !$omp parallel num_threads(2) reduction(max: c)
  c = max(c, -1_16)
  !$omp end parallel
  print *, c
end subroutine
call test
end
