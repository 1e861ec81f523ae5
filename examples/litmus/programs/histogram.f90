! A reduction into an array, which LLVM 22 gets right.
! expect: 6 4
program histogram
  integer :: i, sums(0:1)
  sums = 0
  !$omp parallel do reduction(+: sums)
  do i = 1, 4
    sums(mod(i, 2)) = sums(mod(i, 2)) + i
  end do
  print *, sums
end program
