! expect: 3 5
subroutine test
  complex(8) :: b
  b = (1.0_8, 2.0_8)
  !$omp atomic update
  b = b + (2.0_8, 3.0_8)
  print *, int(b), int(aimag(b))
end subroutine
call test
end
