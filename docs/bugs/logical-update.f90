! expect:
subroutine test
  logical :: y(2)
  y = [.true., .false.]
  !$omp atomic update
  y(1) = y(1) .or. .true.
end subroutine
call test
end
