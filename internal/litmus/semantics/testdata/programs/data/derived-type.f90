! Assignment and firstprivate copy allocatable components, and allocation gives components their defaults.
! Prints: "3 7 1 1 5 5 F T"
type inner
  integer :: k = 7
  integer, allocatable :: list(:)
end type
type outer
  integer :: n = 3
  integer, allocatable :: own
  type(inner) :: parts(2)
end type
type(outer), allocatable :: x
type(outer) :: y
allocate (x)
x%parts(2)%list = [1, 1]
y = x
y%parts(2)%list = 5
!$omp parallel firstprivate(y)
y%parts(2)%list = 6
!$omp end parallel
print *, y%n, y%parts(1)%k, x%parts(2)%list, y%parts(2)%list, allocated(y%parts(1)%list), allocated(x)
deallocate (x)
end
