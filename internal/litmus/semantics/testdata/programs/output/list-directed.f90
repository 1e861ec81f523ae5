! Spacing, wrapping and the choice of digits are Flang's.
! Prints: what it does natively
integer :: i
print *
print *, 1, -2_8, 3_1, .true., 'a', 'b', 4, 'c', '', 5
print *, (i * 1000003, i = 1, 30)
print *, [(i, i = 1, 70)]
print *, 7, repeat('long ', 40), 8
print *, 0.0, -0.0, 1.0, 0.5, 0.1, 0.096, 0.01, 123456.0, 949999.0, 999999.0, 1e7, 1.5e-20, 1.0 / 3
print *, 1d0, 1d14, 1d15, 9.9d14, 1d16, 0.1d0, 1d-300, 2d0 / 3, 123456789.125d0
print *, [(cmplx(i * 1.25, -i / 3.0), i = 1, 12)], (1d0, 2d0)
print *, [(.true., i = 1, 45)], ['ab', 'cd']
print *, 93247736.0, repeat('x', 55), (1.5, 2.25)
end
