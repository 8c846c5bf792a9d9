/* EACH(F, a, b) gives `F(a, 1), F(b, 2)`, for the parameters of a line of functions.inc. */
#ifndef CLLEAK_WIRE_EACH_PARAMETER_H
#define CLLEAK_WIRE_EACH_PARAMETER_H

/* clang-format off */
#define EACH(F, ...) SEVENTEENTH(__VA_ARGS__, EACH16, EACH15, EACH14, EACH13, EACH12, EACH11, EACH10, EACH9, EACH8, \
                                 EACH7, EACH6, EACH5, EACH4, EACH3, EACH2, EACH1, none)(F, __VA_ARGS__)
#define SEVENTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define EACH1(F, a) F(a, 1)
#define EACH2(F, a,b) EACH1(F, a), F(b, 2)
#define EACH3(F, a,b,c) EACH2(F, a,b), F(c, 3)
#define EACH4(F, a,b,c,d) EACH3(F, a,b,c), F(d, 4)
#define EACH5(F, a,b,c,d,e) EACH4(F, a,b,c,d), F(e, 5)
#define EACH6(F, a,b,c,d,e,f) EACH5(F, a,b,c,d,e), F(f, 6)
#define EACH7(F, a,b,c,d,e,f,g) EACH6(F, a,b,c,d,e,f), F(g, 7)
#define EACH8(F, a,b,c,d,e,f,g,h) EACH7(F, a,b,c,d,e,f,g), F(h, 8)
#define EACH9(F, a,b,c,d,e,f,g,h,i) EACH8(F, a,b,c,d,e,f,g,h), F(i, 9)
#define EACH10(F, a,b,c,d,e,f,g,h,i,j) EACH9(F, a,b,c,d,e,f,g,h,i), F(j, 10)
#define EACH11(F, a,b,c,d,e,f,g,h,i,j,k) EACH10(F, a,b,c,d,e,f,g,h,i,j), F(k, 11)
#define EACH12(F, a,b,c,d,e,f,g,h,i,j,k,l) EACH11(F, a,b,c,d,e,f,g,h,i,j,k), F(l, 12)
#define EACH13(F, a,b,c,d,e,f,g,h,i,j,k,l,m) EACH12(F, a,b,c,d,e,f,g,h,i,j,k,l), F(m, 13)
#define EACH14(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n) EACH13(F, a,b,c,d,e,f,g,h,i,j,k,l,m), F(n, 14)
#define EACH15(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o) EACH14(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n), F(o, 15)
#define EACH16(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p) EACH15(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o), F(p, 16)
/* clang-format on */

#endif
