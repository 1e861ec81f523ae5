! expect: 3
subroutine test
  integer :: a
  integer :: b
  a = 1
  b = 1
  !$omp parallel workshare firstprivate(b) allocate(b)
  a = a + 2
  !$omp end parallel workshare
  print *, a
end subroutine
call test
end
