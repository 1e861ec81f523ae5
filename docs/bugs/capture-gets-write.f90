! expect:
subroutine test
  logical :: x
  logical :: v
  x = .true.
  v = .false.
  !$omp atomic capture
  x = x .and. .false.
  v = x
  !$omp end atomic
end subroutine
call test
end
