! expect:
subroutine test
  complex :: y
  integer :: w
  y = (1.0, 2.0)
  !$omp atomic capture
  w = y
  y = (2.0, 3.0)
  !$omp end atomic
end subroutine
call test
end
