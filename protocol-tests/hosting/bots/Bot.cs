// Takes the first empty cell, and makes more garbage than the cap on memory.
using System;
using System.Linq;
using System.Threading.Tasks;

for (int i = 0; i < 3; i++) Console.ReadLine();
var garbage = new byte[64][];
while (Console.ReadLine() != null && Console.ReadLine() != null)
{
    var cell = string.Concat(Enumerable.Range(0, 6).Select(_ => Console.ReadLine())).IndexOf('-');
    Parallel.For(0, 64, i => Array.Fill(garbage[i] = new byte[1 << 20], (byte)1));
    Console.WriteLine($"{cell % 6} {cell / 6} 3 1");
}
