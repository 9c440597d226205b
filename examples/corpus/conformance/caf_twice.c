int next_visit(int unused)
{
    static int visits;
    return unused + visits++;
}
