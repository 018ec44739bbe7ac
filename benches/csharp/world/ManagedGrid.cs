using System;
using System.Collections.Generic;
using Nearcast;

/// <summary>
/// The peer that game teams write: a dictionary of cells, and a HashSet for each observer that is rebuilt
/// on every tick. It does only what the plain workloads need, and makes no garbage once it has grown.
/// </summary>
internal sealed class ManagedGrid : ISubject
{
    private const int CellShift = 12; // 64 m
    private const int Radius = Game.Radius * Game.StepsPerMetre, Margin = Game.Margin * Game.StepsPerMetre;

    private readonly Dictionary<ulong, Entity> entities = new();
    private readonly Dictionary<(int X, int Z), List<Entity>> cells = new();
    private readonly List<Entity> wide = new(), changed = new();
    private readonly List<Observer> observers = new();
    private readonly HashSet<Entity> seen = new();

    public void Add(ulong entity, float x, float z, in EntityOptions options)
    {
        long radius = options.Reach != Reach.Near ? int.MaxValue : options.Radius > 0 ? Steps((float)options.Radius) : Radius;
        var added = new Entity { Id = entity, X = Steps(x), Z = Steps(z), Radius = radius, Layers = options.Layers };
        entities.Add(entity, added);
        added.MoveTo(radius > Radius ? wide : CellOf(added));
    }

    public void Remove(ulong entity)
    {
        entities.Remove(entity, out Entity removed);
        removed.MoveTo(null);
    }

    public void Board(ulong entity, ulong ship)
    {
        Entity passenger = entities[entity];
        passenger.MoveTo(null);
        passenger.Ship = entities[ship];
        (passenger.Ship.Crew ??= new List<Entity>()).Add(passenger);
    }

    public void AddObserver(ulong observer, uint layers) => observers.Add(new Observer { Id = observer, Layers = layers });

    public void Follow(ulong observer, ulong entity) => observers[(int)observer - 1].Focus = entities[entity].Ship ?? entities[entity];

    public void Tick(Span<ulong> ids, Span<Float3> positions)
    {
        for (int row = 0; row < ids.Length; row++)
        {
            Entity entity = entities[ids[row]];
            int x = Steps(positions[row].X), z = Steps(positions[row].Z);
            bool changesCell = ((x ^ entity.X) | (z ^ entity.Z)) >> CellShift != 0;
            (entity.X, entity.Z) = (x, z);
            if (changesCell && entity.Home != null && entity.Home != wide) entity.MoveTo(CellOf(entity));
        }
        foreach (Observer observer in observers)
        {
            Look(observer);
            Compare(observer);
        }
    }

    public void Tally(Plan plan)
    {
        foreach (Observer observer in observers)
        {
            foreach (ulong entity in observer.Leaves) plan.Tally(observer.Id, entity, isLeave: true);
            foreach (ulong entity in observer.Enters) plan.Tally(observer.Id, entity, isLeave: false);
        }
    }

    public void Dispose() => entities.Clear();

    private static int Steps(float metres) => (int)(metres * Game.StepsPerMetre);

    private List<Entity> CellOf(Entity entity)
    {
        (int, int) key = (entity.X >> CellShift, entity.Z >> CellShift);
        if (!cells.TryGetValue(key, out List<Entity> cell)) cells.Add(key, cell = new List<Entity>());
        return cell;
    }

    private void Look(Observer observer)
    {
        seen.Clear();
        Entity focus = observer.Focus;
        for (int z = (focus.Z - Radius) >> CellShift; z <= (focus.Z + Radius) >> CellShift; z++)
            for (int x = (focus.X - Radius) >> CellShift; x <= (focus.X + Radius) >> CellShift; x++)
                if (cells.TryGetValue((x, z), out List<Entity> cell)) LookAt(cell, observer);
        LookAt(wide, observer);
    }

    private void LookAt(List<Entity> candidates, Observer observer)
    {
        foreach (Entity entity in candidates)
            if ((entity.Layers & observer.Layers) != 0 && entity.IsNear(observer.Focus, 0)) seen.Add(entity);
    }

    /// <summary>What is left in <see cref="seen"/> once the held are taken out is what enters.</summary>
    private void Compare(Observer observer)
    {
        foreach (Entity entity in observer.Held)
        {
            bool exists = entity.Home != null;
            if (seen.Remove(entity) || exists && entity.IsNear(observer.Focus, Margin))
            {
                if (observer.TicksOutside.Count > 0) observer.TicksOutside.Remove(entity);
                continue;
            }
            observer.TicksOutside.Remove(entity, out int ticks);
            if (exists && ticks < Game.Linger && entity.IsWithin(observer.Focus, 2 * (entity.Radius + Margin))) observer.TicksOutside.Add(entity, ticks + 1);
            else changed.Add(entity);
        }
        foreach (Entity entity in changed) observer.Held.Remove(entity);
        observer.Leaves.Clear();
        ListPassengers(observer.Leaves);
        ListRoots(observer.Leaves);
        changed.Clear();

        foreach (Entity entity in seen)
        {
            observer.Held.Add(entity);
            changed.Add(entity);
        }
        observer.Enters.Clear();
        ListRoots(observer.Enters);
        ListPassengers(observer.Enters);
        changed.Clear();
    }

    private void ListRoots(List<ulong> list)
    {
        foreach (Entity entity in changed) list.Add(entity.Id);
        list.Sort(list.Count - changed.Count, changed.Count, null);
    }

    private void ListPassengers(List<ulong> list)
    {
        int first = list.Count;
        foreach (Entity entity in changed)
            for (int i = 0; i < entity.Crew?.Count; i++) list.Add(entity.Crew[i].Id);
        list.Sort(first, list.Count - first, null);
    }

    private sealed class Entity
    {
        public ulong Id;
        public long Radius;
        public int X, Z;
        public uint Layers;
        public Entity Ship;
        /// <summary>Its cell or the wide list. A passenger and a removed entity have none.</summary>
        public List<Entity> Home;
        public List<Entity> Crew;

        public void MoveTo(List<Entity> home)
        {
            Home?.Remove(this);
            (Home = home)?.Add(this);
        }

        public bool IsNear(Entity focus, int margin) => IsWithin(focus, Radius + margin);

        public bool IsWithin(Entity focus, long reach)
        {
            long x = X - focus.X, z = Z - focus.Z;
            return x * x + z * z <= reach * reach;
        }

        public override int GetHashCode() => (int)Id;
    }

    private sealed class Observer
    {
        public readonly HashSet<Entity> Held = new();
        public readonly Dictionary<Entity, int> TicksOutside = new();
        public readonly List<ulong> Leaves = new(), Enters = new();
        public ulong Id;
        public uint Layers;
        public Entity Focus;
    }
}
