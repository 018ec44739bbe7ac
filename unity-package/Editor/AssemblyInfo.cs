using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Nearcast.Tests")]
