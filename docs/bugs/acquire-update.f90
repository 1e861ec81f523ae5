! expect:
subroutine test
  integer :: x
  x = 1
  !$omp atomic update acquire
  x = x + 1
end subroutine
call test
end
