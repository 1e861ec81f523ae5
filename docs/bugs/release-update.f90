! expect:
subroutine test
  integer :: x
  x = 1
  !$omp atomic update release
  x = x + 2.0_8
end subroutine
call test
end
