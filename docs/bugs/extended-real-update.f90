! expect:
subroutine test
  real(10) :: a
  a = 1.0_10
  !$omp atomic update
  a = a + 3.0_10
end subroutine
call test
end
