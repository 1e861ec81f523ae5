! expect: 1
subroutine test
  integer :: j
  integer, save :: a
  !$omp threadprivate(a)
  a = 1
  !$omp parallel num_threads(2)
  !$omp taskloop
  do j = 1, 2
    !$omp parallel copyin(a) num_threads(1)
    !$omp end parallel
  end do
  !$omp end parallel
  print *, a
end subroutine
call test
end
