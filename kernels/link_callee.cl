uint item_value(uint first, uint i)
{
    return first + i;
}
