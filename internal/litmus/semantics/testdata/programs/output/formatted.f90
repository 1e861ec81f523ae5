! Fields, repeats, reversion and overflow are Flang's.
! Prints: what it does natively
character(8) :: text
print '(i0, 1x, i4, i4.3, i2, z4, b0, l3, 2x)', -1, 2, 3, 400, 255, 5, .true.
print '(a, a5, a2, "it''s", /, a)', 'x', 'ab', 'abcd', 'next'
print '(a, 2(i2, ","))', 'r', 1, 2, 3, 4, 5
print '(*(i0, :, ", "))', [1, 2, 3]
print '(*(g0, 1x))', 1, 'a', .false.
print '(f6.2, f0.2, f4.3, f3.0, f5.1, f3.2, f0.0, f0.1, f6.2)', 2.675, 0.5, 0.25, 2.5, -0.04, 12.0, 0.2, 0.0, -0.0
print '(e12.4, es12.3, e9.3, e8.3, es10.2, e10.2)', 1234.5, -0.00125d0, 0.0, 5.0, 0.0, 1d200
print '(2f5.1)', (1.5, -2.0)
write (text, '(i0, a)') 42, 'x'
print '(3a)', '[', trim(text), ']'
write (0, *) 'no part of the outcome'
end
