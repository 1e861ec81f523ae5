! expect: 1 2
subroutine test
  complex :: a
  a = (1.0, 2.0)
  !$omp parallel masked default(firstprivate)
  a = a + (0.0, 1.0)
  !$omp end parallel masked
  print *, int(a), int(aimag(a))
end subroutine
call test
end
