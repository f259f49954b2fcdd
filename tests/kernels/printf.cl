// 1 1 1  1 1 1  <size=4> -42
kernel void test(int n)
{
    printf("%d %5i|%-5d|%+d %05u %x %#X %o %c %%\n", n, n, n, -n, -n, n, 255, 8, 'c');
    printf("%f %.2e %g %10.3f|%s|%6s|%.2s\n", n / 8.f, n * 1e9f, 1e-5f, 2.f / 3, "text", "to", "cut");
    printf("%v4hld %.1v2hlf %ld\n", (int4)(1, 2, 3, n), (float2)(0.5f, n), (long)n << 33);
}
