! expect:
subroutine test
  integer :: y
  integer :: w
  y = 1
  !$omp atomic capture
  w = y
  y = iand(y, -1)
  !$omp end atomic
end subroutine
call test
end
