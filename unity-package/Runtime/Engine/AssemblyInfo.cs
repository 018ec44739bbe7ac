using System.Runtime.CompilerServices;
using UnityEngine.Scripting;

// Nothing need refer to the scheduler's driver, so a player would otherwise be built without it.
[assembly: AlwaysLinkAssembly]
[assembly: InternalsVisibleTo("Nearcast.Editor")]
[assembly: InternalsVisibleTo("Nearcast.FishNet")]
[assembly: InternalsVisibleTo("Nearcast.Mirror")]
[assembly: InternalsVisibleTo("Nearcast.Netcode")]
[assembly: InternalsVisibleTo("Nearcast.Tests")]
