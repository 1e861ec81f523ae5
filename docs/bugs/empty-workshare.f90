! expect: 5 5
subroutine test
  integer :: a
  a = 1
  !$omp parallel num_threads(2)
  !$omp atomic update
  a = a + 2
  !$omp workshare
  !$omp end workshare
  print *, a
  !$omp end parallel
end subroutine
call test
end
