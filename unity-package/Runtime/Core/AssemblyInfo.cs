using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Nearcast.Engine")]
[assembly: InternalsVisibleTo("Nearcast.Mesh")]
[assembly: InternalsVisibleTo("Nearcast.Tests")]
