! Flang keeps the bounds of a taskloop among its shared variables.
! Prints: "1 4 9 16 25"
integer :: i, a(5)
!$omp parallel
!$omp single
!$omp taskloop grainsize(2)
do i = 1, 5
  a(i) = i * i
end do
!$omp end single
!$omp end parallel
print *, a
end
